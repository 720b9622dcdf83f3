# Prices per million tokens, in any one currency. These figures are made up: put your provider's in their place.
my-model:
  input: 1.25
  cached: 0.125
  cacheWrite: 1.50
  output: 10
