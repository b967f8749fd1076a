<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.permissions.enabled</name><value>false</value></property>
  <property><name>dfs.namenode.name.dir</name><value>file:///data/name</value></property>
  <property><name>dfs.datanode.data.dir</name><value>file:///data/blocks</value></property>
  <property><name>dfs.namenode.rpc-bind-host</name><value>0.0.0.0</value></property>
  <property><name>dfs.namenode.http-address</name><value>namenode.rundata:9870</value></property>
  <property><name>dfs.namenode.http-bind-host</name><value>0.0.0.0</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>

  <!-- These threads only serve recovery. Blocks have their own. -->
  <property><name>dfs.datanode.handler.count</name><value>2</value></property>

  <!-- A busy or quiet DataNode is still the right one for its own node's writes. -->
  <property><name>dfs.namenode.redundancy.considerLoad</name><value>false</value></property>
  <property><name>dfs.namenode.avoid.write.stale.datanode</name><value>false</value></property>

  <!-- A DataNode behind a cut link keeps its blocks. It counts as dead after twice
       this, which is 23 days. Much more would overflow the NameNode's 32 bits. -->
  <property><name>dfs.namenode.heartbeat.recheck-interval</name><value>1000000000</value></property>

  <!-- Only a full report gets a DataNode to delete what a write that was cut
       short has left. By default that takes up to six hours. -->
  <property><name>dfs.blockreport.intervalMsec</name><value>60000</value></property>

  <!-- Keep the host's disk and background scans out of the timings. The data
       dies with the containers, so only a crash of the host could tell. -->
  <property><name>dfs.namenode.edits.noeditlogchannelflush</name><value>true</value></property>
  <property><name>dfs.namenode.accesstime.precision</name><value>0</value></property>
  <property><name>dfs.datanode.scan.period.hours</name><value>-1</value></property>
  <property><name>dfs.datanode.directoryscan.interval</name><value>-1</value></property>
  <property><name>dfs.namenode.top.enabled</name><value>false</value></property>
  <property><name>dfs.disk.balancer.enabled</name><value>false</value></property>
</configuration>
