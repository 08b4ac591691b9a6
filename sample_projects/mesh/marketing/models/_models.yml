models:
  - name: contacts
    description: The customers that campaigns may write to.
    columns:
      - name: customer_id
        data_tests:
          - unique
          - relationships:
              arguments:
                to: source('finance', 'billing_accounts')
                field: customer_id
      - name: segment
        description: Loyal from 50 euros billed, and occasional below that.

  - name: ad_audience
    description: Hashed addresses for the ad platform to match.

exposures:
  - name: spring_campaign
    label: Spring campaign
    type: application
    description: The mailing and the ads for the spring range.
    url: https://campaigns.example.com/spring
    owner:
      name: Marketing team
      email: marketing@example.com
    depends_on:
      - ref('contacts')
      - ref('ad_audience')
      - source('ads', 'clicks')
