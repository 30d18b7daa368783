# Wenliu on one Docker host: `docker compose up`. See docs/deployment.md.
name: wenliu

x-service: &service
  image: wenliu:local
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment: &environment
    WENLIU_KAFKA: kafka:9092
    WENLIU_REDIS_URL: redis://redis:6379
    # Mounted only to read how much of its disk is free.
    WENLIU_REDIS_FOLDER: /redis-data
    WENLIU_PARTITIONS: ${WENLIU_PARTITIONS:-4}
    WENLIU_TIMEZONE: ${WENLIU_TIMEZONE:-UTC}
    WENLIU_TOKEN_FILE: /secrets/token
    WENLIU_READ_TOKEN_FILE: /secrets/read-token
    # In each container, so it outlives a restart and goes with the container.
    WENLIU_CACHE_FOLDER: /home/wenliu/cache
    WENLIU_HOST: 0.0.0.0
    WENLIU_PORT: "7700"
    WENLIU_HTTP_PORT: "7701"
  volumes:
    - secrets:/secrets:ro
    - redis:/redis-data:ro
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
    tokens: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:7701/readyz"]
    interval: 15s
    timeout: 10s
    start_period: 5m

services:
  # Builds the image, and writes random tokens into the volume unless it has some.
  tokens:
    image: wenliu:local
    pull_policy: build
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [wenliu, token, /secrets/token, /secrets/read-token]
    volumes:
      - secrets:/secrets

  kafka:
    image: apache/kafka:4.2.0
    restart: unless-stopped
    environment:
      # In smaller regions, each batch would be too large for the young generation.
      KAFKA_HEAP_OPTS: -Xms1g -Xmx1g -XX:+AlwaysPreTouch -XX:G1HeapRegionSize=16m
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://kafka:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "4"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/kafka/9092"]
      interval: 5s
      retries: 30

  redis:
    image: redis:8.8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "",
              --auto-aof-rewrite-min-size, 1gb, --auto-aof-rewrite-percentage, "200",
              --maxmemory, "${REDIS_MAXMEMORY:-4gb}", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      retries: 60

  segmenter: {<<: *service, command: [wenliu, run, segmenter]}
  tagger: {<<: *service, command: [wenliu, run, tagger]}
  dedup: {<<: *service, command: [wenliu, run, dedup]}
  spam: {<<: *service, command: [wenliu, run, spam]}
  classifier: {<<: *service, command: [wenliu, run, classifier]}
  stories: {<<: *service, command: [wenliu, run, stories]}
  indexer: {<<: *service, command: [wenliu, run, indexer]}
  alerts:
    <<: *service
    command: [wenliu, run, alerts]
    environment:
      <<: *environment
      WENLIU_SMTP_HOST: ${WENLIU_SMTP_HOST:-}
      WENLIU_SMTP_PORT: ${WENLIU_SMTP_PORT:-}
      WENLIU_SMTP_USER: ${WENLIU_SMTP_USER:-}
      WENLIU_SMTP_PASSWORD: ${WENLIU_SMTP_PASSWORD:-}
      WENLIU_SMTP_FROM: ${WENLIU_SMTP_FROM:-}
      WENLIU_SMTP_SECURITY: ${WENLIU_SMTP_SECURITY:-}
  pagerank: {<<: *service, command: [wenliu, run, pagerank]}
  frontier: {<<: *service, command: [wenliu, run, frontier]}
  search: {<<: *service, command: [wenliu, run, search]}
  insights: {<<: *service, command: [wenliu, run, insights]}
  gateway:
    <<: *service
    command: [wenliu, run, gateway]
    ports:
      - 127.0.0.1:7700:7700
      - 127.0.0.1:7701:7701

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    # The tokens are readable by this user alone, and Prometheus's own folder by its group.
    user: "10001:65534"
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - secrets:/secrets:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      # Anyone on this machine may look, and there is no account with a known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/wenliu.json
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/wenliu.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/wenliu.json:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  secrets:
  kafka:
  redis:
  prometheus:
