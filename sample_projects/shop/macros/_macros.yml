macros:
  - name: cents_to_euros
    description: Turns a whole number of cents into euros with two decimals.
    arguments:
      - name: cents
        type: string
        description: A SQL expression that gives cents.
