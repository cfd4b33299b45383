# From the repository's root: docker build -f deploy/Dockerfile -t tollgate:0.1.0 .
FROM node:26-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:26-slim
WORKDIR /opt/tollgate
COPY --from=build /build/package.json /build/LICENSE ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
COPY --from=build /build/policies policies
ENV NODE_ENV=production HOME=/tmp
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8443 9090
ENTRYPOINT ["node", "/opt/tollgate/dist/bin/policy.cjs"]
CMD ["--help"]
