# Build from the project's root: docker build -f deploy/Dockerfile -t trellis:0.1.0 .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dmaven.test.skip package \
    && mkdir /opt/trellis \
    && tar -xzf target/trellis-bin.tar.gz --strip-components=1 -C /opt/trellis

FROM eclipse-temurin:17-jre
COPY --from=build /opt/trellis /opt/trellis
RUN useradd --system --uid 10001 trellis && install -d -o trellis /data
USER 10001
WORKDIR /data
VOLUME /data
ENV TRELLIS_DATA=/data JAVA_OPTS=-XX:MaxRAMPercentage=50
EXPOSE 8080
ENTRYPOINT ["/opt/trellis/bin/trellis"]
CMD ["serve"]
