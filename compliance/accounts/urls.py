"""The part of django-allauth that is served. Sign-up and changing one's address would go round the ledger."""

from allauth.account import views
from django.urls import include, path, re_path

from compliance.accounts import adapter  # noqa: F401 (connects its receiver)

urlpatterns = [
    path("login", views.login, name="account_login"),
    path("logout", views.logout, name="account_logout"),
    path("account/inactive", views.account_inactive, name="account_inactive"),
    path("account/confirm", views.reauthenticate, name="account_reauthenticate"),
    path("account/password", views.password_change, name="account_change_password"),
    path("account/reset", views.password_reset, name="account_reset_password"),
    path("account/reset/sent", views.password_reset_done, name="account_reset_password_done"),
    path(
        "account/reset/done", views.password_reset_from_key_done, name="account_reset_password_from_key_done"
    ),
    re_path(
        r"^account/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("account/two-step/", include("allauth.mfa.urls")),
]
