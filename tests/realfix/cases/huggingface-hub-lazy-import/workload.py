def run():
    import huggingface_hub

    return huggingface_hub.__version__
