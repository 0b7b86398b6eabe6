"""Who may give an order through the dashboard."""

from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from sealmote.store import database, orders
from support.wired_app import WiredApp

OURS = {"X-Sealmote": "order"}


@pytest.mark.parametrize(
    ("allowed", "method", "headers", "status"),
    [
        (True, "POST", OURS, 200),
        (False, "POST", OURS, 403),
        (True, "POST", {}, 403),  # a form on another site
        (True, "POST", OURS | {"Sec-Fetch-Site": "same-site"}, 403),
        (True, "POST", OURS | {"Host": "rebound.example"}, 421),
        (True, "OPTIONS", {"Access-Control-Request-Headers": "x-sealmote"}, 403),
        (True, "GET", OURS, 405),
    ],
)
def test_only_our_page_may_and_only_when_allowed(site, observer, allowed, method, headers, status):
    observer.settle(WiredApp(observer.home))
    url = site.start(allow_orders=allowed) + "api/nodes/porch/orders?name=fan&value=on"
    try:
        response = urlopen(Request(url, headers=headers, method=method))
    except HTTPError as refusal:
        response = refusal
    with response, database.reading(observer.home.store_file) as db:
        assert (response.status, len(orders.latest(db, "porch"))) == (status, status == 200)
