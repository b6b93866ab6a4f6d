# From the repository's root: docker build -f deploy/Dockerfile -t baton .
FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet package -Dmaven.test.skip

FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --create-home --home-dir /var/lib/baton baton \
    && install -d -o baton /var/lib/baton/data
COPY --from=build /build/target/baton.jar /build/deploy/start.sh /build/deploy/unpack.sh /opt/baton/
RUN /opt/baton/unpack.sh /opt/baton
USER 10001
WORKDIR /var/lib/baton

# A published port does not reach loopback. On this address, a node needs BATON_API_TOKEN.
ENV SERVER_ADDRESS=0.0.0.0 \
    SPRING_CONFIG_ADDITIONAL_LOCATION=optional:/etc/baton/ \
    BATON_ROUTES=/etc/baton/routes \
    JDK_JAVA_OPTIONS=-XX:MaxRAMPercentage=50
EXPOSE 8080

# Plain HTTP through bash, so that the image needs no client. Replace it if the API has TLS.
HEALTHCHECK --interval=10s --start-period=60s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/${SERVER_PORT:-8080} && printf 'GET /actuator/health/readiness HTTP/1.0\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [ $status = 200 ]"]

ENTRYPOINT ["/opt/baton/start.sh"]
