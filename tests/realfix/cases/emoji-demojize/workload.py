import emoji

POSTS = [f"Post {n}: très bien 👍 see you at the café tonight 🎉 東京" for n in range(1000)]


def run():
    return [emoji.demojize(post) for post in POSTS]
