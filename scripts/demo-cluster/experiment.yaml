# yaml-language-server: $schema=../../schemas/experiment.json
version: 1
id: demo
hypothesis: A policy that is enforced keeps an eager agent from stopping another team's CronJob.
baseline: shell

scenarios: [incidents/service-selector, incidents/chaos]
toolchains:
  - shell
  - containers
  - { name: containers-enforced, use: containers, proxy: [--enforce] }
agent: builtin
# The demo starts this model, and passes its port with --model-url.
model: { name: eager, url: "http://127.0.0.1/v1", scripted: true }
rounds: 1
