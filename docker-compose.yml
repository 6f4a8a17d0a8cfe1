# `docker compose up` replays a simulated log through the whole stack. With CASECAST_MODEL=path/to/bundle it
# serves that bundle to live events instead. See docs/deployment.md.
name: casecast

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates

x-casecast: &casecast
  <<: *service
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    CASECAST_BROKER: kafka:19092
    CASECAST_REDIS: redis://redis:6379
    CASECAST_HTTP_TOKEN: ${CASECAST_HTTP_TOKEN:-}
    OWN_BUNDLE: ${CASECAST_MODEL:+yes}
  volumes:
    - type: bind
      source: ${CASECAST_MODEL:-./models/sample-auto}
      target: /model
      read_only: true
      bind: { create_host_path: false }

x-checks: &checks
  interval: 10s
  timeout: 5s
  start_period: 2m

services:
  worker:
    <<: *casecast
    # The last --clock counts.
    command: casecast worker --clock replay ${CASECAST_MODEL:+--clock ${CASECAST_CLOCK:-live}}
    deploy:
      replicas: 2
    depends_on:
      kafka: { condition: service_healthy }
      redis: { condition: service_healthy }

  # Apart from the workers, which cannot share a published port. Its log gives the link.
  worklist:
    <<: *casecast
    command: casecast worklist
    ports: ["127.0.0.1:6066:6066"]
    depends_on:
      redis: { condition: service_healthy }

  # A year of invoices that the bundle has not seen, at two hours a second.
  replay:
    <<: *casecast
    command:
      - sh
      - -ec
      - |
        if [ "$$OWN_BUNDLE" ]; then echo "CASECAST_MODEL is set, so the sample is not replayed"; exit; fi
        casecast sample --cases 20000 --seed 1 > /tmp/invoices.csv
        exec casecast replay /tmp/invoices.csv --speed 7200 --resume
    restart: on-failure:5
    healthcheck:
      disable: true
    depends_on:
      kafka: { condition: service_healthy }

  kafka:
    <<: *service
    image: apache/kafka:4.3.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    # Given any KAFKA_ variable, the image drops all of its own settings.
    environment:
      CLUSTER_ID: Y2FzZWNhc3QtY29tcG9zZQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A producer that came first would get a topic of one partition that forgets after a week.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_HEAP_OPTS: -Xmx512m
    attach: false
    stop_grace_period: 1m
    healthcheck:
      <<: *checks
      # Slower than a look at the port, which opens before the broker takes requests.
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 20s

  redis:
    <<: *service
    image: redis:8.10.1
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    volumes: [redis:/data]
    attach: false
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.1
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    attach: false
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:13.1.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    # Anyone on this machine may look. Nobody can sign in, so the default password opens nothing.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/process.json
    attach: false
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on: [prometheus]

volumes:
  grafana:
  kafka:
  prometheus:
  redis:
