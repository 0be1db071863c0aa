"""`nncourse handouts --live`: pages whose exercises are checked in the browser."""
