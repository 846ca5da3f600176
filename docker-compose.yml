# Kafka, Trellis, a simulated fleet, Prometheus and Grafana. See docs/deployment.md.
name: trellis

x-trellis: &trellis
  build: {context: ., dockerfile: deploy/Dockerfile}
  restart: unless-stopped

services:
  kafka:
    image: apache/kafka:4.2.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 10s
      timeout: 15s
      retries: 12

  trellis:
    <<: *trellis
    # Only this service names the image, because two builds of one tag race.
    image: trellis:0.1.0
    command: [serve, --model, /opt/trellis/examples/machines.yaml]
    depends_on:
      kafka: {condition: service_healthy}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["trellis:/data"]
    stop_grace_period: 30s
    environment:
      TRELLIS_BOOTSTRAP_SERVER: kafka:19092
      TRELLIS_HOST: 0.0.0.0
      TRELLIS_TOKEN: ${TRELLIS_TOKEN:?set TRELLIS_TOKEN to a secret of your own}
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /ready HTTP/1.0\\r\\n\\r\\n' >&3 && head -n 1 <&3 | grep -q 200"]
      interval: 5s
      retries: 24

  fleet:
    <<: *trellis
    command: [simulate, /opt/trellis/examples/machines.yaml, --to-topic, --no-labels, --keys, "120", --rate, "600", --events, "0"]
    depends_on:
      trellis: {condition: service_healthy}
    environment:
      TRELLIS_BOOTSTRAP_SERVER: kafka:19092

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    depends_on:
      prometheus: {condition: service_healthy}
    # Grafana reads the password only when it creates its database, so a later token has to be set there.
    entrypoint:
      - sh
      - -c
      - |
        if [ -f "$$GF_PATHS_DATA/grafana.db" ]; then
          echo "$$GF_SECURITY_ADMIN_PASSWORD" |
            grafana cli --homepath "$$GF_PATHS_HOME" --config "$$GF_PATHS_CONFIG" admin reset-admin-password --password-from-stdin
        fi
        exec /run.sh
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["./deploy/grafana:/etc/grafana/provisioning:ro", "grafana:/var/lib/grafana"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${TRELLIS_TOKEN:?set TRELLIS_TOKEN to a secret of your own}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/trellis.json
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 10s

volumes:
  kafka:
  trellis:
  prometheus:
  grafana:
