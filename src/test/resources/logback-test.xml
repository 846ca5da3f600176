<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n%ex{short}</pattern>
    </encoder>
  </appender>
  <logger name="dev.trellis" level="WARN"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>
