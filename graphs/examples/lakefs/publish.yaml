# Commit this as _lakefs_actions/publish.yaml, and give the lakeFS server LAKEFSACTION_HOOK_TOKEN.
name: Publish Delta tables
on:
  post-commit:
  post-merge:
  post-create-branch:
  post-create-tag:
  post-delete-branch:
  post-delete-tag:
hooks:
  - id: export
    type: webhook
    properties:
      url: http://127.0.0.1:8765/
      timeout: 10m
      headers:
        X-Hook-Token: "{{ ENV.LAKEFSACTION_HOOK_TOKEN }}"
