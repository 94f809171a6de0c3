FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
# The program belongs to root, so that a server running beside it cannot change it.
COPY --from=build /app/package.json /opt/gatehouse/
COPY --from=build /app/node_modules /opt/gatehouse/node_modules
COPY --from=build /app/assets /opt/gatehouse/assets
COPY --from=build /app/dist /opt/gatehouse/dist
RUN ln -s /opt/gatehouse/dist/gatehouse.js /usr/local/bin/gatehouse \
 && install -d -o node -g node -m 700 /var/lib/gatehouse
ENV GATEHOUSE_HOME=/var/lib/gatehouse
# The image's "node" user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /var/lib/gatehouse
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=10s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["gatehouse"]
CMD ["serve", "--config", "/etc/gatehouse/gatehouse.yaml", "--listen", "0.0.0.0:8000", "--log-format", "json"]
