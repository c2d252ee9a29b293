import rsa

# Two Mersenne primes stand in for a generated key, which would differ on each run.
P, Q, E = 2**1279 - 1, 2**607 - 1, 65537
KEY = rsa.PrivateKey(P * Q, E, pow(E, -1, (P - 1) * (Q - 1)), P, Q)
MESSAGES = [rsa.encrypt(b"token %d" % n, rsa.PublicKey(P * Q, E)) for n in range(30)]


def run():
    return [rsa.decrypt(message, KEY) for message in MESSAGES]
