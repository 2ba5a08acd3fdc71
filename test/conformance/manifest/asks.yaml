# The entries that ask the client for something. Each has one handler for both protocol generations.
tools:
  - name: test_sampling
    description: Passes a prompt to the client's model.
    inputSchema:
      type: object
      properties:
        prompt: { type: string }
      required: [prompt]
  - name: test_elicitation
    description: Asks the user for a name and an address.
    inputSchema:
      type: object
      properties:
        message: { type: string }
      required: [message]
  - { name: test_elicitation_sep1034_defaults, description: Shows a form with defaults. }
  - { name: test_elicitation_sep1330_enums, description: Shows a form with each kind of choice. }
  - { name: test_streaming_elicitation, description: Reports progress and then asks the user. }
  - { name: test_missing_capability, description: Needs the client's model. }
  - { name: test_input_required_result_elicitation, description: Greets the user by name. }
  - { name: test_input_required_result_sampling, description: Asks the client's model a question. }
  - { name: test_input_required_result_list_roots, description: Lists the client's roots. }
  - { name: test_input_required_result_request_state, description: Asks for a confirmation. }
  - { name: test_input_required_result_tampered_state, description: Asks for a confirmation. }
  - { name: test_input_required_result_multiple_inputs, description: Asks three things at once. }
  - { name: test_input_required_result_multi_round, description: Asks two things in turn. }
  - { name: test_input_required_result_capabilities, description: Asks only what the client can answer. }

prompts:
  - { name: test_input_required_result_prompt, description: Asks the user for its subject. }
