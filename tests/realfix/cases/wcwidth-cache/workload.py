from wcwidth import wcswidth

CELLS = [f"order {n}: 東京都 café, shipped" for n in range(10000)]


def run():
    return max(wcswidth(cell) for cell in CELLS)
