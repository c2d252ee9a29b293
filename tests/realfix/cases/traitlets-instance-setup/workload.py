from traitlets import Bool, Float, HasTraits, Int, Unicode


class Marker(HasTraits):
    x = Float()
    y = Float()
    size = Int(4)
    label = Unicode()
    visible = Bool(True)


def run():
    return [Marker(x=1.0, y=2.0) for _ in range(3000)]
