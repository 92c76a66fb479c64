# Untested. From the repository's root: docker build -f deploy/Dockerfile -t artel .
FROM node:22-bookworm-slim AS editor
WORKDIR /artel
COPY proto proto
COPY web web
RUN cd web && npm ci --no-audit --no-fund && npm run build

FROM rust:1.95-bookworm AS server
RUN apt-get update && apt-get install -y --no-install-recommends protobuf-compiler libprotobuf-dev
WORKDIR /artel
COPY . .
COPY --from=editor /artel/web/editor/dist /editor
RUN ARTEL_EDITOR_DIST=/editor cargo build --locked --release --package artel --features cluster

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --system artel && install -d -o artel /data
COPY --from=server /artel/target/release/artel /usr/local/bin/
USER artel
ENV ARTEL_DATA=/data ARTEL_LISTEN=0.0.0.0:7400
VOLUME /data
EXPOSE 7400
ENTRYPOINT ["artel"]
