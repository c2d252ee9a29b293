def run():
    import stripe

    return stripe.Customer
