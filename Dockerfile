# The full image has the compilers that SQLite's binding needs where it has no prebuilt file.
FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3 esbuild
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Sources may be git remotes.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN chmod +x /app/dist/headwater.js \
    && ln -s /app/dist/headwater.js /usr/local/bin/headwater \
    && install -d -o node -g node /data
USER 1000:1000
# headwater.yaml is looked for here, and a SQLite store is kept here.
WORKDIR /data
EXPOSE 5000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:5000/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["headwater"]
CMD ["serve", "--host", "0.0.0.0"]
