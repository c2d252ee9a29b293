import io

from werkzeug.wrappers import Request

HEAD = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n'
BODY = HEAD + b"\n" + b"0" * (100 * 100_000) + b"\r\n--cut--\r\n"


def run():
    request = Request.from_values(
        method="POST",
        input_stream=io.BytesIO(BODY),
        content_length=len(BODY),
        content_type="multipart/form-data; boundary=cut",
    )
    return request.files["file"].filename
