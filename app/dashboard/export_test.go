package dashboard

const MaxJSONBytes, MaxUploadBytes = maxJSONBytes, maxUploadBytes
