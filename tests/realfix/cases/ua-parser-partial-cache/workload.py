from ua_parser.user_agent_parser import ParseDevice, ParseOS, ParseUserAgent

AGENTS = [
    f"Mozilla/5.0 (X11; Linux x86_64; rv:{n}.0) Gecko/20100101 Firefox/{n}.0" for n in range(70, 85)
]


def run():
    return [(ParseUserAgent(agent), ParseOS(agent), ParseDevice(agent)) for agent in AGENTS * 25]
