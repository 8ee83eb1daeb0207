# One image for Airflow's parts, the `simlib` command and the Hadoop profile, with the packages that CI tests.
FROM python:3.11.14-slim-bookworm

# The JDK and Maven are for scripts/hadoop, and for submitting jobs to it.
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jdk-headless maven postgresql-client procps \
    && rm -rf /var/lib/apt/lists/*

# Elastic's images run as 1000 too, so all can read the secrets. A new volume takes its owner from these folders.
RUN useradd --uid 1000 --create-home simlib \
    && install -d -o simlib -g simlib /platform /secrets /hadoop

WORKDIR /opt/simlib
COPY . .
RUN pip install --no-cache-dir --constraint .ci/constraints.txt '.[airflow,hadoop,semantic]'

USER simlib
WORKDIR /platform
ENTRYPOINT ["/opt/simlib/docker/entrypoint"]
