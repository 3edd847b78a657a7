version: 1
type: metrics_view
display_name: Battery
description: The rover's supply. Edit this file, and the next answer follows.

table: /battery
timeseries: log_time

dimensions:
  - column: robot
  - name: load
    expression: CASE WHEN amps > 6 THEN 'heavy' ELSE 'light' END

measures:
  - name: mean_volts
    expression: avg(volts)
  - name: lowest_volts
    expression: min(volts)
  - name: mean_watts
    expression: avg(volts * amps)
  - name: samples
    expression: count(*)
    treat_nulls_as: 0
  - name: sag
    description: How far the voltage fell below its mean
    type: derived
    requires: [mean_volts, lowest_volts]
    expression: mean_volts - lowest_volts
