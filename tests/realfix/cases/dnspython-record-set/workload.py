import dns.zone

HEAD = "$TTL 300\n@ IN SOA ns admin 1 7200 900 1209600 300\n@ IN NS ns\n"
TEXT = HEAD + "".join(f"pool IN A 10.0.{n // 250}.{n % 250}\n" for n in range(300))


def run():
    return dns.zone.from_text(TEXT, "example.test.")
