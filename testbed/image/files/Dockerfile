# A first stage, "parts", is put before this one. It holds what rootfs.sh made.
FROM scratch
COPY --from=parts /parts/rootfs/ /
ENV PATH=/usr/bin:/bin:/opt/java/bin LANG=C.UTF-8
RUN ["archive-classes"]
CMD ["sleep", "infinity"]
