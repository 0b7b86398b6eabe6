"""Why a node is refused or ignored, in words. Imported only when it is."""

if False:
    from sealnode.settings_types import Settings


def silence(settings: "Settings") -> str:
    """MQTT 3.1.1 cannot refuse a publish, and the observer never answers a frame it refuses."""
    text = "nothing answers: check that `sealmote serve` runs and has this node's key"
    if settings["transport"] == "mqtt":
        topic = "%s/%s" % (settings["prefix"], settings["name"])
        text += ", and that the broker's access list allows %s/up and %s/down" % (topic, topic)
    return text


def eviction(settings: "Settings") -> str:
    """A broker hangs up on a client when another connects with its id."""
    return (
        "; this keeps happening, as when another home has a node %s on this broker:"
        " give each home its own prefix" % settings["name"]
    )


def explain(code: int) -> str:
    """`code` is from CONNACK or SUBACK, in MQTT 3.1.1."""
    return "the broker refused the node: " + {
        1: "it does not speak MQTT 3.1.1",
        2: "it rejects the client id, or the keep-alive period",
        3: "it is unavailable",
        4: "wrong user name or password",
        5: "not authorised; check the user name and password",
        0x80: "it may not subscribe to its topic",
    }.get(code, "code %d" % code)
