# bushel and the NATS server that it is tested with. Build from the repository's root; DEVICE is cpu or cuda.
ARG DEVICE=cpu

FROM mambaorg/micromamba:2-debian12-slim AS build
ARG DEVICE
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends make
WORKDIR /src
COPY . .
RUN make stage NAME=image CUDA="${DEVICE#cpu}" && \
    CGO_ENABLED=0 toolchain/dev go build -o dist/image/bin/ github.com/nats-io/nats-server/v2

FROM debian:12-slim AS base-cpu
FROM nvidia/cuda:13.0.0-cudnn-runtime-ubuntu24.04 AS base-cuda

FROM base-${DEVICE}
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl && rm -r /var/lib/apt/lists && \
    useradd --uid 10001 bushel && install --directory --owner bushel /data /etc/bushel/users
COPY --from=build /src/dist/image /opt/bushel
ENV PATH=/opt/bushel/bin:$PATH
USER 10001
WORKDIR /data
ENTRYPOINT ["bushel"]
