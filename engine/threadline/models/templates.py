"""Chat templates that are used in place of a model's own."""

# SmolLM3's own starts every prompt with today's date and other metadata, so a request would change from day
# to day. This is what it gives with /system_override and /no_think: each reply follows an empty thought.
SMOLLM3 = (
    "{%- for message in messages -%}"
    "{{- '<|im_start|>' + message.role + '\\n' -}}"
    "{%- if message.role == 'assistant' -%}{{- '<think>\\n\\n</think>\\n' -}}{%- endif -%}"
    "{{- message.content + '<|im_end|>\\n' -}}"
    "{%- endfor -%}"
    "{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' -}}{%- endif -%}"
)
