# bushel and the NATS server that it is tested with. Build from the repository's root; DEVICE is cpu or cuda.
FROM mambaorg/micromamba:2-debian12-slim AS build
ARG DEVICE=cpu
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends make
ENV XDG_CACHE_HOME=/opt GOCACHE=/tmp/go-build CONDA_OVERRIDE_CUDA=12.9
WORKDIR /src
COPY . .
# For a GPU, solve the toolchain's short list again with the CUDA build of ONNX Runtime.
RUN if [ "$DEVICE" = cuda ]; then \
      sed -i 's/^onnxruntime-cpp.*/onnxruntime-cpp=1.26.0=*cuda129/' toolchain/conda.txt && \
      printf '%s\n' cuda-version=12.9 cuda-cudart libcublas libcufft libcurand cudnn=9 >>toolchain/conda.txt && \
      cp toolchain/conda.txt toolchain/conda-linux-64.txt; \
    fi && \
    make build && \
    toolchain/dev go build -o bin/ github.com/nats-io/nats-server/v2 && \
    mkdir /out && find /opt/bushel -name '*.so*' ! -type d -exec cp --archive --parents --target-directory /out {} +

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl && rm -r /var/lib/apt/lists && \
    useradd --uid 10001 bushel && install --directory --owner bushel /data /etc/bushel/users
# The binary's run path names the folder that the libraries were built in.
COPY --from=build /out/opt /opt
COPY --from=build /src/bin/bushel /src/bin/nats-server /usr/local/bin/
USER 10001
WORKDIR /data
ENTRYPOINT ["bushel"]
