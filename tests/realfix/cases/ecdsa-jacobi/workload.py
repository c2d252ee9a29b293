from ecdsa import NIST256p, SigningKey

KEY = SigningKey.from_secret_exponent(3**150, curve=NIST256p)


def run():
    for number in range(9):
        message = b"receipt %d" % number
        KEY.get_verifying_key().verify(KEY.sign_deterministic(message), message)
