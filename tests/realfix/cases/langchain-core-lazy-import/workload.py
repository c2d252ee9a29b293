def run():
    from langchain_core.callbacks import BaseCallbackHandler

    return BaseCallbackHandler()
