<?xml version="1.0" encoding="UTF-8"?>
<!--
  For the process of a camera's driver. Fast DDS sends through a shared-memory segment of the
  sender's, by default of 512 kB: less than one raw 640x480 frame, so best effort loses frames.

    FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/fastdds_images.xml ros2 run ...
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_segment</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
      <!-- As ROS sets it for discovery on localhost. The default finds only four processes. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_segment</transport_id>
        <transport_id>network</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
