from django.contrib.auth.models import Group
from django.contrib.auth.views import LoginView
from django.http import HttpResponse
from django.urls import include, path
from ninja import NinjaAPI, Router, Schema
from ninja.security import django_auth
from rest_framework import filters, serializers, viewsets
from rest_framework.authentication import BasicAuthentication
from rest_framework.decorators import action, api_view, authentication_classes
from rest_framework.response import Response
from rest_framework.routers import DefaultRouter


def remember_user(get_response):
    def middleware(request):
        request.seen_by_middleware = request.user.get_username()
        return get_response(request)

    return middleware


class GroupSerializer(serializers.ModelSerializer):
    motto = serializers.SerializerMethodField()

    class Meta:
        model = Group
        fields = ("id", "name", "motto")

    def get_motto(self, group) -> str | None:
        return None


class Tick(serializers.BooleanField):
    pass


class Anything(serializers.Field):
    def to_internal_value(self, data):
        return data


class PosterSerializer(serializers.Serializer):
    picture = serializers.FileField()
    caption = serializers.CharField()
    copies = serializers.IntegerField(required=False)
    framed = Tick(required=False)
    extra = Anything(required=False)


class GroupViewSet(viewsets.ModelViewSet):
    serializer_class = GroupSerializer
    filter_backends = (filters.SearchFilter,)
    search_fields = ("name",)

    def get_queryset(self):
        return self.request.user.groups.order_by("pk")

    def perform_create(self, serializer):
        self.request.user.groups.add(serializer.save())

    @action(methods=["post"], detail=True)
    def leave(self, request, pk):
        """Leave a group."""
        request.user.groups.remove(self.get_object())
        return Response(status=204)

    @action(methods=["post"], detail=False, serializer_class=PosterSerializer)
    def poster(self, request):
        form = self.get_serializer(data=request.data)
        form.is_valid(raise_exception=True)
        return Response({**form.validated_data, "picture": form.validated_data["picture"].read().decode()})


@api_view(["GET"])
@authentication_classes([BasicAuthentication])
def statistics(request):
    return Response({})


class Greeting(Schema):
    text: str


ninja, greetings = NinjaAPI(auth=django_auth), Router()


@greetings.post("/{int:times}", response=Greeting)
def greet(request, times: int, greeting: Greeting):
    return {"text": f"{greeting.text * times} {request.seen_by_middleware}"}


ninja.add_router("/greetings", greetings)
router = DefaultRouter()
router.register("groups", GroupViewSet, basename="group")
urlpatterns = [
    path("enter/", LoginView.as_view(), name="login"),
    path("api/groups/export/", lambda request: HttpResponse("every group")),
    path("api/statistics/", statistics),
    path("api/", include(router.urls)),
    path("ninja/", ninja.urls),
]
