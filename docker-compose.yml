# The platform: mkdir -p inbox && docker compose up --detach --build. See docs/runbook.md.
name: simlib

x-image: &image
  image: simlib-platform:local
  pull_policy: never

x-simlib: &simlib
  <<: *image
  init: true
  env_file:
    - { path: platform.env, required: false }
  environment:
    SIMLIB_PLATFORM_PORT: ${SIMLIB_PLATFORM_PORT:-8080}
    SIMLIB_WEB_PORT: ${SIMLIB_WEB_PORT:-8000}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow:8080/execution/
    AIRFLOW__SIMLIB__INBOX: /inbox
    HADOOP_HOME: /hadoop/cluster
    SIMLIB_HADOOP_DIR: /hadoop/cluster
    NUMBA_CACHE_DIR: /platform/kernels
    XDG_CACHE_HOME: /platform/cache # so that all share one copy of the sentence model, and of its graphs
  volumes:
    - platform:/platform
    - secrets:/secrets
    - hadoop:/hadoop
    - ${SIMLIB_INBOX:-./inbox}:/inbox:ro

x-airflow: &airflow
  <<: *simlib
  restart: unless-stopped
  depends_on:
    setup: { condition: service_completed_successfully }

x-health: &health
  interval: 10s
  timeout: 15s
  retries: 6
  start_period: 3m

services:
  secrets:
    <<: *image
    build: { context: ., dockerfile: docker/Dockerfile }
    pull_policy: build
    entrypoint: [/opt/simlib/scripts/platform.d/secrets, /secrets, postgresql, elastic, kibana]
    volumes: [secrets:/secrets]
    network_mode: none

  postgresql:
    image: postgres:17.6
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: simlib
      POSTGRES_PASSWORD_FILE: /secrets/postgresql
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --no-locale
    volumes: [postgresql:/var/lib/postgresql/data, secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      # By TCP, since the server that sets the database up answers on its socket too.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, simlib]

  setup:
    <<: *simlib
    command:
      - bash
      - -ec
      - |
        psql -X -v ON_ERROR_STOP=1 -d postgres -f /opt/simlib/scripts/platform.d/databases.sql
        airflow db migrate
        simlib status
    depends_on:
      postgresql: { condition: service_healthy }

  airflow:
    <<: *airflow
    command: [airflow, api-server]
    ports: ["127.0.0.1:${SIMLIB_PLATFORM_PORT:-8080}:8080"]
    healthcheck:
      <<: *health
      test: [CMD, /opt/simlib/scripts/platform.d/healthy, "http://127.0.0.1:8080", metadatabase]

  # Tasks run here. They don't wait for Elasticsearch: without it, only `publish` fails.
  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    depends_on:
      airflow: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, /opt/simlib/scripts/platform.d/healthy, "http://airflow:8080", scheduler]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, /opt/simlib/scripts/platform.d/healthy, "http://airflow:8080", dag_processor]

  # The editors' pages and the API. Their token: docker compose exec web cat /secrets/token
  web:
    <<: *airflow
    command: [simlib, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${SIMLIB_WEB_PORT:-8000}:8000"]
    stop_grace_period: 15s
    healthcheck:
      <<: *health
      test: [CMD, /opt/simlib/scripts/platform.d/healthy, "http://127.0.0.1:8000/healthz"]

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.15
    restart: unless-stopped
    command: [bash, -c, "ELASTIC_PASSWORD=$$(</secrets/elastic) exec /usr/local/bin/docker-entrypoint.sh eswrapper"]
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ES_JAVA_OPTS: -Xms${SIMLIB_ELASTICSEARCH_HEAP:-1g} -Xmx${SIMLIB_ELASTICSEARCH_HEAP:-1g}
    volumes: [elasticsearch:/usr/share/elasticsearch/data, secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - curl -fsu "elastic:$$(cat /secrets/elastic)" '127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s'

  kibana-account:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.15
    entrypoint:
      - bash
      - -ec
      - |
        curl -fsSu "elastic:$$(</secrets/elastic)" -H 'Content-Type: application/json' \
          -d "{\"password\": \"$$(</secrets/kibana)\"}" elasticsearch:9200/_security/user/kibana_system/_password
    volumes: [secrets:/secrets:ro]
    depends_on:
      elasticsearch: { condition: service_healthy }

  kibana:
    image: docker.elastic.co/kibana/kibana:8.19.15
    restart: unless-stopped
    command: [bash, -c, "ELASTICSEARCH_PASSWORD=$$(</secrets/kibana) exec /usr/local/bin/kibana-docker"]
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      TELEMETRY_OPTIN: "false"
    volumes: [kibana:/usr/share/kibana/data, secrets:/secrets:ro]
    ports: ["127.0.0.1:${SIMLIB_KIBANA_PORT:-5601}:5601"]
    depends_on:
      kibana-account: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:5601/api/status"]

  kibana-setup:
    <<: *simlib
    command: [simlib, kibana, install]
    depends_on:
      setup: { condition: service_completed_successfully }
      kibana: { condition: service_healthy }

  # docker compose run --rm simlib status
  simlib:
    <<: *simlib
    profiles: [tools]
    entrypoint: [/opt/simlib/docker/entrypoint, simlib]

  # One node, from Apache's jars. It has no login, so it listens on the scheduler's loopback and nowhere else.
  hadoop:
    <<: *simlib
    profiles: [hadoop]
    restart: unless-stopped
    network_mode: service:scheduler
    entrypoint:
      - bash
      - -ec
      - |
        /opt/simlib/scripts/hadoop start ${SIMLIB_HADOOP_WORKERS:-2}
        trap '/opt/simlib/scripts/hadoop stop; exit' TERM
        while /opt/simlib/scripts/hadoop env >/dev/null; do sleep 5; done
        exit 1
    stop_grace_period: 1m
    depends_on:
      scheduler: { condition: service_started, restart: true }
    healthcheck:
      <<: *health
      start_period: 10m # The first start fetches the jars.
      test: [CMD, /hadoop/cluster/bin/yarn, node, -list]

volumes:
  elasticsearch:
  hadoop:
  kibana:
  platform:
  postgresql:
  secrets:
