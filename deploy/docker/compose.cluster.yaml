# Two servers on PostgreSQL and SeaweedFS. docs/administrator.md has the commands.
name: keyreel-cluster

x-image: &image
  build: {context: ../.., dockerfile: deploy/docker/Dockerfile}

x-s3-key: &s3-key
  AWS_ACCESS_KEY_ID: keyreel
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?put it in deploy/docker/.env}

x-server: &server
  <<: *image
  entrypoint:
    - keyreel-server
    - --data=/var/lib/keyreel
    - --database=postgresql://keyreel@postgres/keyreel
    - --blobs=s3://keyreel/studio
  environment:
    <<: *s3-key
    AWS_ENDPOINT_URL: http://s3:8333
    PGPASSWORD: ${DATABASE_PASSWORD:?put it in deploy/docker/.env}
  # It has only the configuration, the certificate and scratch files.
  volumes: ["settings:/var/lib/keyreel"]
  tmpfs: [/tmp]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

services:
  server1:
    <<: *server
    ports: ["7533:7533", "7534:7534"]
  server2:
    <<: *server
    ports: ["7543:7533", "7544:7534"]
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: keyreel
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in deploy/docker/.env}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, keyreel], interval: 2s, retries: 60}
    restart: unless-stopped
  s3:
    image: chrislusf/seaweedfs:4.18
    command: [server, -s3, -master.telemetry=false]
    environment: *s3-key
    volumes: ["s3:/data"]
    restart: unless-stopped
  # Makes the bucket once S3 answers. 409 says that it is there already.
  bucket:
    <<: *image
    entrypoint: [sh, -c]
    command:
      - >-
        until curl -s -o /dev/null -w '%{http_code}' -X PUT --aws-sigv4 aws:amz:us-east-1:s3
        -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -u "$$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY"
        http://s3:8333/keyreel | grep -qE '200|409'; do sleep 1; done
    environment: *s3-key
    healthcheck: {disable: true}
    depends_on: [s3]

volumes:
  settings:
  postgres:
  s3:
