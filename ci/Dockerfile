# From the repository's root: docker build -f ci/Dockerfile -t netconform .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path cli --root "$PWD/target/installed"

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/installed/bin/netconform /usr/local/bin/
USER 1000:1000
WORKDIR /project
ENTRYPOINT ["netconform"]
