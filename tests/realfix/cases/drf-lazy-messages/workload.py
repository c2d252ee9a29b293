import django
from django.conf import settings

settings.configure()
django.setup()

from rest_framework import serializers  # noqa: E402


class OrderSerializer(serializers.Serializer):
    customer = serializers.CharField(max_length=50)
    product = serializers.CharField(min_length=2, max_length=20)
    count = serializers.IntegerField(min_value=1, max_value=99)


def run():
    for number in range(500):
        OrderSerializer(data={"customer": f"c{number}", "product": "tea", "count": 2}).is_valid()
