sources:
  - name: finance
    description: Tables that the finance project builds.
    schema: FINANCE # The same schema as finance's own, in another letter case.
    tables:
      - name: billing_accounts

  - name: ads
    description: Loaded by the ad platform's connector. No dbt project builds it.
    tables:
      - name: clicks
        columns:
          - name: campaign
            description: The campaign whose ad was clicked.
          - name: clicked_at
            description: When the ad was clicked, in UTC.
