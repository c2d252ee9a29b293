def run():
    import plotly.graph_objects as go

    return go.Scatter(x=[1, 2, 3], y=[4, 1, 2]).to_plotly_json()
