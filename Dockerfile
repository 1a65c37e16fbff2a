FROM docker.io/library/rust:1.95 AS build
WORKDIR /source
COPY . .
RUN cp "$(hack/lib/build-static)" /ingress-operator

FROM scratch
COPY --from=build /ingress-operator /ingress-operator
# The OpenFaaS chart runs ./ingress-operator.
WORKDIR /
USER 65532:65532
ENTRYPOINT ["/ingress-operator"]
