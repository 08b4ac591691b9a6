import pytest

from osmo.inheritance.wording import agree


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("Unique identifier for each claim.", "The claim ID", True),
        ("Sales region.", "The sales region. One of five.", True),
        ("Indicates if the order is paid", "Whether the order is paid.", True),
        ("HCC version 24 code", "HCC version 28 code", False),
        ("First name of the patient.", "First name of the provider.", False),
        ("Amount with tax", "Amount without tax", False),
        ("End date of the claim", "Count of claims with an end date", False),
        ("Price in $", "Price in €", False),
        ("Medicare Part A payment", "Medicare Part B payment", False),
        ("Medicare Part A payment", "The Medicare Part A payment, in dollars.", True),
        ("A claim ID", "The claim ID", True),
        ("The ship to address", "The ship from address", False),
        ("Check-in date", "Check-out date", False),
        ("When alerts were turned on", "When alerts were turned off", False),
        ("Distance to the store", "Distance to the store from home", True),
        ("Paid by the plan to the member", "Paid by the member to the plan", False),
        ("Key of a customer", "Key of a customer's order", False),
        ("The patient's name", "The patient's name, as on the card", True),
        ("The ID of the ticket associated with the field", "The ticket id associated with this comment", False),
        ("This field contains the ticket id.", "The ticket id associated with this comment", True),
        ("The", "The price", False),
    ],
)
def test_agreement(first, second, verdict):
    assert agree(first, second) == agree(second, first) == verdict
