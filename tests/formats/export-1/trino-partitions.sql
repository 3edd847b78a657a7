-- Written by tailrace export. Run it so that Trino sees new robots and days.
CALL system.sync_partition_metadata('tailrace', 'calibration', 'FULL');
CALL system.sync_partition_metadata('tailrace', 'n', 'FULL');
CALL system.sync_partition_metadata('tailrace', 'speed', 'FULL');
