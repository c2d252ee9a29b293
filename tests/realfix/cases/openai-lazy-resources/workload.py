def run():
    import openai

    return openai.OpenAI
