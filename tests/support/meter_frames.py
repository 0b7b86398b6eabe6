"""Meters' bytes from sources that share no code with the drivers."""

# The commands that baryluk/fnirsi-usb-power-data-logger sends, with the CRCs that it gives.
FNIRSI_COMMANDS = {
    "hello": b"\xaa\x81" + bytes(61) + b"\x8e",
    "start": b"\xaa\x82" + bytes(61) + b"\x96",
    "keep_alive": b"\xaa\x83" + bytes(61) + b"\x9e",
}
# No capture of a FNIRSI report is published. These are laid out as that logger reads them. Their
# CRCs are from the `crc` package, with polynomial 39 and initial value 42, which gives those above.
FNIRSI_GREETING = bytes.fromhex(
    "aa03ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
    "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff82"
)
FNIRSI_5V_200MA = bytes.fromhex(
    "aa0420a10700204e0000a004070401310120a10700204e0000a0040704013101"
    "20a10700204e0000a004070401310120a10700204e0000a00407040131010075"
)
FNIRSI_FOUR_READINGS = [(5.12345, 0.00011), (9.00001, 1.5), (20.0, 4.99999), (0.0, 0.07123)]
FNIRSI_FOUR = bytes.fromhex(
    "aa0459d107000b000000a0040704013101a1bb0d00f0490200a0040704013101"
    "80841e001fa10700a004070401310100000000d31b0000a00407040131015c25"
)

# Request, reply, volts and amperes, from a capture in okhsunrog/km003c-protocol-research. The
# values agree with the km003c package's.
KM003C = [
    (
        bytes.fromhex("0c090200"),
        bytes.fromhex(
            "410982020100000b24b68c004c28e8ff00b78c005127e8ff06b7"
            "8c005c30e8ffd70ee94027015f176517967e00801c0055025502"
        ),
        9.221668,
        -1.562548,
    ),
    (
        bytes.fromhex("0ce50200"),
        bytes.fromhex(
            "41e582020100000be16a8a0076f2eeff1f6a8a0059f4eeff256a"
            "8a0064fdeeff690fd140060133173617967e0080180052025102"
        ),
        9.071329,
        -1.117578,
    ),
]

# A real reply, 5.01 V and 0.142 A, from sebastianha/um34c. The bytes that it sums are libsigrok's.
UM34C = bytes.fromhex(
    "0d4c01f5008e000002c7001b0051000100000000000000000000000700000027000000000000000000000000"
    "0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "000000000000000000020001000700000007000000250013000000460000000100040000016000008068"
)
UM34C_SUMMED = (
    *(1, 3, 7, 9, 15, 17, 19, 23, 31, 39, 41, 45, 49, 53, 55, 57),
    *(59, 63, 67, 69, 73, 79, 83, 89, 97, 99, 109, 111, 113, 119, 121, 127),
)

# A real reply, 5.1609 V and 0.0199 A, from jedie/tc66c2mqtt.
TC66 = bytes.fromhex(
    "006630928cdbb01e307647693bac80b012a60ec3c8645b9af0ead3c57ae5a0628f330593ff8f836a2a36d60f"
    "8709fc4fc5ec277ef1b0dbb4815a9497d8646eb206f404f8061c1177e994f37dfc6f4dab07385ea4d05c1e32"
    "616e88527b57d3106babf8c170d31db582db234384fa559313e92b412f6af4e16e09168c608fba0a4231f411"
    "e56f5c203c590b4a68fd5b092aca6ec4a4554d5542e8674b097e259c2aca6ec4a4554d5542e8674b097e259c"
    "e09c4004c92da948c3165eebdb8b9ec2"
)

# As a public driver for the CT-3 sends them, after thread 369 of AVHzY's forum.
CT3_STOP = bytes.fromhex("a50400000001070000065a")
CT3_RESET_TIMER = bytes.fromhex("a504000000010c0a00075a")
