# Untested. A front and two hosts, with blobs in a volume that they share:
#   ARTEL_SECRET=… POSTGRES_PASSWORD=… docker compose -f deploy/compose.yaml up
# The front's log has the sign-in link.
name: artel

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    etcd: { condition: service_started }
  volumes: [blobs:/data]
  environment:
    ARTEL_SECRET: ${ARTEL_SECRET:?set it to a long random text}
    ARTEL_DATA: /tmp/artel
    ARTEL_DATABASE: postgres://postgres:${POSTGRES_PASSWORD:?}@postgres/postgres
    ARTEL_BLOBS: file:///data/blobs
    ARTEL_ETCD: http://etcd:2379
    ARTEL_INTERNAL_LISTEN: 0.0.0.0:7401
    ARTEL_PUBLIC_URL: http://localhost:7400

services:
  front:
    <<: *node
    command: serve --roles api,gateway,jobs --advertise front
    ports: ["127.0.0.1:7400:7400"]
  host-1:
    <<: *node
    command: serve --roles owner,relay --advertise host-1
  host-2:
    <<: *node
    command: serve --roles owner,relay --advertise host-2
  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready -h 127.0.0.1, interval: 2s }
  etcd:
    image: quay.io/coreos/etcd:v3.5.17
    command: >-
      etcd --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://etcd:2379
      --auto-compaction-retention 1h

volumes:
  blobs:
  postgres:
