<?xml version="1.0"?>
<robot name="rover">
  <material name="orange"><color rgba="0.93 0.45 0.13 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>
  <material name="steel"><color rgba="0.78 0.8 0.84 1"/></material>

  <link name="rover">
    <visual>
      <origin xyz="0 0 0.18"/>
      <geometry><box size="0.7 0.42 0.16"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="-0.06 0 0.29"/>
      <geometry><box size="0.42 0.3 0.06"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.44"/>
      <geometry><cylinder radius="0.018" length="0.24"/></geometry>
      <material name="steel"/>
    </visual>
    <visual>
      <origin xyz="-0.2 0 0.33"/>
      <geometry><sphere radius="0.04"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <link name="lidar">
    <visual>
      <geometry><cylinder radius="0.055" length="0.08"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="lidar_mount" type="fixed">
    <parent link="rover"/>
    <child link="lidar"/>
    <origin xyz="0 0 0.6"/>
  </joint>

  <link name="camera">
    <visual>
      <geometry><box size="0.14 0.05 0.06"/></geometry>
      <material name="dark"/>
    </visual>
  </link>
  <joint name="camera_mount" type="fixed">
    <parent link="rover"/>
    <child link="camera"/>
    <origin xyz="0 0 0.45" rpy="-1.5707963267949 0 -1.5707963267949"/>
  </joint>

  <link name="front_left_wheel">
    <visual>
      <origin rpy="1.5707963267949 0 0"/>
      <geometry><cylinder radius="0.11" length="0.09"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <geometry><box size="0.18 0.1 0.035"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <joint name="front_left_axle" type="continuous">
    <parent link="rover"/>
    <child link="front_left_wheel"/>
    <origin xyz="0.24 0.27 0.11"/>
    <axis xyz="0 1 0"/>
  </joint>

  <link name="front_right_wheel">
    <visual>
      <origin rpy="1.5707963267949 0 0"/>
      <geometry><cylinder radius="0.11" length="0.09"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <geometry><box size="0.18 0.1 0.035"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <joint name="front_right_axle" type="continuous">
    <parent link="rover"/>
    <child link="front_right_wheel"/>
    <origin xyz="0.24 -0.27 0.11"/>
    <axis xyz="0 1 0"/>
  </joint>

  <link name="rear_left_wheel">
    <visual>
      <origin rpy="1.5707963267949 0 0"/>
      <geometry><cylinder radius="0.11" length="0.09"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <geometry><box size="0.18 0.1 0.035"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <joint name="rear_left_axle" type="continuous">
    <parent link="rover"/>
    <child link="rear_left_wheel"/>
    <origin xyz="-0.24 0.27 0.11"/>
    <axis xyz="0 1 0"/>
  </joint>

  <link name="rear_right_wheel">
    <visual>
      <origin rpy="1.5707963267949 0 0"/>
      <geometry><cylinder radius="0.11" length="0.09"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <geometry><box size="0.18 0.1 0.035"/></geometry>
      <material name="steel"/>
    </visual>
  </link>
  <joint name="rear_right_axle" type="continuous">
    <parent link="rover"/>
    <child link="rear_right_wheel"/>
    <origin xyz="-0.24 -0.27 0.11"/>
    <axis xyz="0 1 0"/>
  </joint>
</robot>
