"""Secrets that stand for a user. Only their hashes are stored."""

from django.contrib.auth.models import User
from django.db import models


class Credential(models.Model):
    user = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class SignInLink(Credential):
    expires_at = models.DateTimeField()


class ApiToken(Credential):
    name = models.CharField(max_length=100)
    used_at = models.DateTimeField(null=True)


class Invitation(Credential):
    """Lets one person make an account. Its `user` is who invited them."""

    name = models.CharField(max_length=100)  # whom it is meant for, as a reminder
    expires_at = models.DateTimeField()
