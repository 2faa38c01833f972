<?xml version="1.0" encoding="UTF-8"?>
<!-- Hides Hadoop's own file, which Iceberg parses again for each file that it writes in memory.
     The end-to-end tests have the real one. -->
<configuration/>
