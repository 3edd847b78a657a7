type: metrics_view
table: /imu
timeseries: log_time
dimensions:
  - column: status
measures:
  - name: samples
    expression: count(*)
  - name: mean_x
    expression: avg("values"[1])
  - name: peak_y
    expression: max("values"[2])
