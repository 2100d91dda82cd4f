import pytest

from protocol.errors import BadInput
from ultrapeer.settings import Settings


@pytest.mark.parametrize(("advertise", "told"), [("hub", "hub:9000"), ("hub:0", "hub:9000"), ("hub:443", "hub:443")])
def test_the_advertised_port_is_by_default_the_one_listened_on(advertise, told):
    assert Settings("0.0.0.0:9000", advertise).addresses() == [told]


@pytest.mark.parametrize("advertise", [":9000", "0.0.0.0:9000"])
def test_an_address_that_nobody_can_dial_is_not_advertised(advertise):
    with pytest.raises(BadInput, match="cannot dial"):
        Settings(advertise=advertise).addresses()
